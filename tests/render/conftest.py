from tests.ui.conftest import compile_learners  # noqa: F401
