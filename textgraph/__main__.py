from textgraph.cli.main import main

main()
