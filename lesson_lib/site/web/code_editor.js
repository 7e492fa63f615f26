// CodeMirror, set up for a few lines of Python. templates/work.css has its look.

import * as cm from "./codemirror.js";

const LONG_ENOUGH = 3_600_000; // milliseconds

export class CodeEditor {
  /** `changed()` follows each edit, and `submit()` follows Shift+Enter or Ctrl+Enter. */
  constructor(parent, { code, label, changed, submit }) {
    const run = () => {
      submit();
      return true;
    };
    const keys = [
      { key: "Shift-Enter", run },
      { key: "Mod-Enter", run },
      cm.indentWithTab,
      ...cm.defaultKeymap,
      ...cm.historyKeymap,
    ];
    const extensions = [
      cm.pythonLanguage,
      cm.syntaxHighlighting(cm.classHighlighter),
      cm.indentUnit.of("    "),
      cm.indentOnInput(),
      cm.bracketMatching(),
      cm.lineNumbers(),
      cm.history(),
      cm.keymap.of(keys),
      cm.EditorView.contentAttributes.of({ "aria-label": label }),
      cm.EditorView.updateListener.of((update) => update.docChanged && changed()),
      // Whoever arrives by Tab can leave by Tab. It indents only after a click or another key.
      cm.EditorView.domEventHandlers({
        focus: (_, view) => view.setTabFocusMode(LONG_ENOUGH),
        click: (_, view) => view.setTabFocusMode(false),
      }),
    ];
    this.view = new cm.EditorView({ parent, doc: code, extensions });
  }

  get code() {
    return this.view.state.doc.toString();
  }

  /** Undo brings the earlier code back. */
  set code(code) {
    if (code === this.code) return;
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: code } });
  }
}
