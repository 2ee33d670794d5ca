import { autocompletion, type CompletionContext } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import {
  type Ref,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
} from "react";

import type { Column } from "@/api/data";
import type { Problem } from "@/api/problem";

import { completionsOf, wordStart } from "./completion";
import classes from "./Form.module.css";
import { spanOf } from "./jobDocument";

export interface EditorHandle {
  /** Takes the focus, and selects that place of the job file. */
  show: (place: string | undefined) => void;
}

interface Props {
  ref: Ref<EditorHandle>;
  text: string;
  onText: (text: string) => void;
  mistake: Problem | null;
  columns: Column[];
}

const FROM_OUTSIDE = Annotation.define<boolean>();
const color = (name: string) => `var(--mantine-color-${name})`;

const LOOK = [
  EditorView.theme({
    "&": { maxHeight: "calc(100vh - 13rem)", fontSize: "13px" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--mantine-font-family-monospace)", lineHeight: "1.55" },
    ".cm-content": { minHeight: "16rem", caretColor: `${color("text")} !important` },
    ".cm-gutters": { background: "var(--page-background)", color: color("dimmed"), border: "none" },
    ".cm-tooltip": { background: color("body"), border: `1px solid ${color("default-border")}` },
    // The Content-Security-Policy would refuse the usual underline, which is a data: URL.
    ".cm-lintRange.cm-lintRange-error": {
      background: color("red-light"),
      textDecoration: `underline wavy ${color("error")}`,
    },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.propertyName, color: color("anchor") },
      { tag: tags.comment, color: color("dimmed"), fontStyle: "italic" },
    ]),
  ),
];

// Left to itself, Chromium joins lines that are typed over with inline styles, which are refused.
const TYPING_OVER = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || data === null || view.state.selection.main.empty)
      return false;
    view.dispatch(view.state.replaceSelection(data), {
      userEvent: "input.type",
      scrollIntoView: true,
    });
    return true;
  },
});

/** The least that must be replaced, so that the caret and the scrolling stay where they are. */
function changeBetween(old: string, text: string) {
  let [from, kept] = [0, 0];
  const most = Math.min(old.length, text.length);
  while (from < most && old[from] === text[from]) from++;
  while (kept < most - from && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
  return { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
}

export function YamlEditor({ ref, text, onText, mistake, columns }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const report = useEffectEvent(onText);
  const current = useEffectEvent(() => text);
  const complete = useEffectEvent(({ state, pos }: CompletionContext) => {
    const line = state.doc.lineAt(pos);
    const from = line.from + wordStart(line.text, pos - line.from);
    if (!state.sliceDoc(line.from, from).includes(":")) return null; // a key, most likely
    const offered = completionsOf(state.sliceDoc(from, pos), columns);
    return {
      from,
      filter: false,
      options: offered.map(({ name, type }) => ({ label: name, detail: type })),
    };
  });

  useLayoutEffect(() => {
    if (!host.current) return;
    // In a shadow root its styles need no <style>, which the Content-Security-Policy refuses.
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: "open" });
    const view = new EditorView({
      root,
      parent: root,
      doc: current(),
      extensions: [
        ...LOOK,
        lineNumbers(),
        history(),
        yaml(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        // Enter takes a column only once an arrow key has picked one, as in the form.
        autocompletion({
          override: [(context) => complete(context)],
          icons: false,
          selectOnOpen: false,
        }),
        EditorView.lineWrapping,
        TYPING_OVER,
        EditorView.contentAttributes.of({ "aria-label": "Job file", tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((each) => each.annotation(FROM_OUTSIDE)))
            report(state.doc.toString());
        }),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, []);

  useLayoutEffect(() => {
    const view = editor.current;
    if (!view) return;
    const old = view.state.doc.toString();
    const annotations = [FROM_OUTSIDE.of(true), isolateHistory.of("before")];
    if (old !== text) view.dispatch({ changes: changeBetween(old, text), annotations });
  }, [text]);

  useEffect(() => {
    const view = editor.current;
    if (!view) return;
    const span = mistake && spanOf(mistake.place, view.state.doc.toString());
    const marks = span
      ? [{ from: span[0], to: span[1], severity: "error" as const, message: mistake.message }]
      : [];
    view.dispatch(setDiagnostics(view.state, marks));
  }, [mistake]);

  useImperativeHandle(ref, () => ({
    show(place) {
      const view = editor.current;
      const span = view && spanOf(place, view.state.doc.toString());
      if (span) view.dispatch({ selection: { anchor: span[0] }, scrollIntoView: true });
      view?.focus();
    },
  }));

  return <div ref={host} className={classes.editor} />;
}
