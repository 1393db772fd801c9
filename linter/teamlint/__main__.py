from teamlint.cli import main

main()
