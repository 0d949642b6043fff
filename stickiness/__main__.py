from stickiness.cli import console

console()
