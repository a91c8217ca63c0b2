from pakli.cli import main

main()
