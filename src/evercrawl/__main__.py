from evercrawl._cli import main

main()
