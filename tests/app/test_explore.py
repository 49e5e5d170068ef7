"""Opening the window from a script and from a notebook's kernel."""

import os
import subprocess
import sys

import pytest
from jupyter_client.manager import start_new_kernel

# Once the window is up, this notes the picker's classifier, adds a class, and closes it.
EDITING = """
import classifuse
from PySide6.QtCore import QSettings, QStandardPaths, QTimer
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from classifuse.app.window import Window

QStandardPaths.setTestModeEnabled(True)
seen, show = [], Window.show

def edit_and_close(window):
    def act():
        if not window.workspace.canvas.current:
            return QTimer.singleShot(10, act)
        workspace = window.workspace
        seen.append((workspace.method.classifier.picker.currentText(), workspace.canvas.model is not None))
        window.menus.actions["add-class"].trigger()
        window.menus.actions["quit"].trigger()
    show(window)
    act()

Window.show = edit_and_close
model = make_pipeline(make_column_transformer(("passthrough", ["petal width (cm)"])), SVC())
scene = classifuse.explore(load_iris(as_frame=True).frame, model)
scene = classifuse.explore(scene)
print(seen, scene.sizes)
"""
PRINTED = "[('Your SVC', True), ('Your SVC', True)] (5,)"


def environment(tmp_path):
    return os.environ | dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "IPYTHONDIR"], str(tmp_path))


def test_from_a_script_it_gives_back_the_edited_scene_and_the_interpreters_settings(tmp_path):
    code = f"import sys; interval = sys.getswitchinterval()\n{EDITING}\nassert sys.getswitchinterval() == interval"
    run = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=environment(tmp_path), timeout=60
    )
    assert (run.returncode, run.stdout.strip()) == (0, PRINTED), run.stderr


@pytest.mark.filterwarnings("ignore:Proactor event loop")  # from the kernel's client, on Windows
def test_in_a_kernel_it_does_too_and_the_scene_displays_itself(tmp_path):
    manager, client = start_new_kernel(env=environment(tmp_path))
    messages = []
    try:
        reply = client.execute_interactive(f"{EDITING}\nscene", output_hook=messages.append, timeout=60)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert reply["content"]["status"] == "ok", reply["content"]
    contents = [message["content"] for message in messages]
    assert PRINTED in "".join(content.get("text", "") for content in contents)
    assert any("image/png" in content.get("data", {}) for content in contents)
