"""Whether a figure and its notebook each get their own keys."""

from playwright.sync_api import expect


def record_commands(lab):
    """Return a function that gives the commands which the notebook has run since its last call."""
    lab.page.evaluate("""() => {
        window.heard = [];
        window.jupyterapp.commands.commandExecuted.connect((_, { id }) => window.heard.push(id));
    }""")

    def heard():
        lab.page.wait_for_timeout(300)  # JupyterLab holds a key's command for a moment
        return lab.page.evaluate("window.heard.splice(0)")

    return heard


def assert_keys_are_shared(lab, widget):
    """`widget` is in cell 1, and has a text box and a picture."""
    keys = lab.page.keyboard
    cell = lab.notebook.locator(".jp-Cell[data-windowed-list-index='1']")
    box = widget.root.locator("textarea")
    box.click()
    heard = record_commands(lab)
    keys.press("Control+a")
    keys.type("pooling=max | pool_size=2")
    expect(box).to_have_value("pooling=max | pool_size=2")
    widget.svg.focus()
    for key in ("m", "b", "ArrowDown", "ArrowRight"):
        keys.press(key)
    assert heard() == []

    box.focus()
    keys.press("Control+s")
    assert heard() == ["docmanager:save"]
    expect(box).to_be_focused()
    keys.press("Escape")
    expect(cell).to_be_focused()
    box.focus()
    keys.press("Shift+Enter")
    assert heard().count("notebook:run-cell-and-select-next") == 1
