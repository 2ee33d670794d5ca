from hepherd.cli.main import main

main()
