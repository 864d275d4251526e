import pytest


@pytest.fixture
def write(tmp_path, caplog):
    caplog.set_level("INFO", "textgraph")

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file
