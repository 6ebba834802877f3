"""The parts of pipeline.launch.py. They run inside `ros2 launch`, and so import no Numba."""
