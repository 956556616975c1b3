from brier_report.cli import main

main()
