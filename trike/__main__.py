from trike.cli import app

app(prog_name="trike")
