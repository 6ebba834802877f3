<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>spike_core</name>
  <version>0.1.0</version>
  <description>Spike encoders and spiking networks that learn online, with no ROS import.</description>
  <maintainer email="maintainers@users.noreply.spike.example">The maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- Numba, pooch, rosbags and Typer come from pip, into a venv: see docs/install.md. Ubuntu's are
       missing or too old, and on 24.04 rosdep refuses to run pip. -->
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pandas</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-pip</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <exec_depend>python3-venv</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
