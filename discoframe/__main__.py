from discoframe.cli.main import main

main()
