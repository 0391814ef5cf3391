from webwell.cli import main

main(prog_name="webwell")
