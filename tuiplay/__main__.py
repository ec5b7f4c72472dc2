import gc
import sys


def main() -> None:
    # Importing and drawing make many objects and few cycles: collect them less often.
    gc.set_threshold(50_000)
    try:
        from tuiplay import cli
    except KeyboardInterrupt:  # Ctrl-C before the command line could answer for itself.
        sys.exit(130)
    cli.main()


if __name__ == "__main__":
    main()
