from tuiplay.cli import main

main()
