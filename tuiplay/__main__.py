import sys


def main() -> None:
    try:
        from tuiplay import cli
    except KeyboardInterrupt:  # Ctrl-C before the command line could answer for itself.
        sys.exit(130)
    cli.main()


if __name__ == "__main__":
    main()
