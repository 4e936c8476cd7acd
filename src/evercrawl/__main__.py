from evercrawl.cli import main

main()
