from spike_core.cli.main import main

main()
