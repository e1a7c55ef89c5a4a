from gumption.cli.app import main

main()
