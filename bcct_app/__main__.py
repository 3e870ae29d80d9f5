from bcct_app.cli import main

main()
