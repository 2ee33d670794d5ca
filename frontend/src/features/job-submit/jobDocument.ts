/**
 * A job file's text, as the form reads and edits it. Every plain value is text here, so that an
 * edit leaves the others exactly as they were typed; only the service gives them types.
 */

import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  parseDocument,
  visit,
} from "yaml";

export type Path = (string | number)[];
export type Value = string | Value[] | { [key: string]: Value };

export interface Reading {
  value: unknown;
  /** Why the form cannot edit it. */
  obstacle?: string;
}

const STYLE = { lineWidth: 0, flowCollectionPadding: false };

function parse(text: string): Document {
  return parseDocument(text, { schema: "failsafe", logLevel: "error" });
}

export function read(text: string): Reading {
  const document = parse(text);
  const [error] = document.errors;
  if (error) {
    return { value: {}, obstacle: `Line ${error.linePos?.[0].line ?? 1} is not valid YAML.` };
  }
  const aliases: string[] = [];
  visit(document, { Alias: (_, { source }) => void aliases.push(source) });
  if (aliases.length > 0)
    return { value: {}, obstacle: `The alias *${aliases[0]} is beyond the form.` };
  return { value: document.toJS() };
}

export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (inner, key) =>
      typeof inner === "object" && inner && Object.hasOwn(inner, key)
        ? Reflect.get(inner, key)
        : undefined,
    value,
  );
}

/** Short lists of plain values go on one line. */
function nodeOf(document: Document, value: Value) {
  const node = document.createNode(value);
  visit(node, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar) && JSON.stringify(list).length < 50;
    },
  });
  return node;
}

/** Makes the collections that `path` goes through; `streams:` with nothing after it is none yet. */
function prepare(document: Document, path: Path) {
  path.forEach((key, depth) => {
    const within = path.slice(0, depth);
    const found: unknown = document.getIn(within, true);
    const isEmpty = isCollection(found) && found.items.length === 0;
    if (isEmpty) found.flow = false;
    if (typeof key === "number" ? isSeq(found) : isMap(found)) return;
    const made = document.createNode(typeof key === "number" ? [] : {});
    if (depth === 0) document.contents = made;
    else document.setIn(within, made);
  });
}

/** Undefined removes the key or the item. A comment beside the old value stays. */
export function set(text: string, path: Path, value: Value | undefined): string {
  const document = parse(text);
  const old: unknown = document.getIn(path, true);
  if (value === undefined) {
    if (old === undefined) return text;
    document.deleteIn(path);
  } else {
    prepare(document, path);
    const node = nodeOf(document, value);
    if (isNode(old))
      Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore });
    document.setIn(path, node);
  }
  return document.toString(STYLE);
}

/** Gives the key at the end of `path` another name, in its place. */
export function rename(text: string, path: Path, name: string): string {
  const document = parse(text);
  const map: unknown = document.getIn(path.slice(0, -1), true);
  const pair =
    isMap(map) && !map.has(name) && map.items.find(({ key }) => String(key) === path.at(-1));
  if (!pair) return text;
  if (isScalar(pair.key)) pair.key.value = name;
  return document.toString(STYLE);
}

export function move(text: string, list: Path, from: number, to: number): string {
  const document = parse(text);
  const found: unknown = document.getIn(list, true);
  if (isSeq(found)) found.items.splice(to, 0, ...found.items.splice(from, 1));
  return document.toString(STYLE);
}

/** As the service names places: `steps[1].filter`. */
export function placeOf(path: Path): string {
  return path
    .map((key, depth) => (typeof key === "number" ? `[${key}]` : depth ? `.${key}` : key))
    .join("");
}

/** Whether `place` is at `path`, or inside it. */
export function isWithin(place: string | undefined, path: Path): boolean {
  const own = placeOf(path);
  return place !== undefined && place.startsWith(own) && /^($|[.[])/.test(place.slice(own.length));
}

/** The start and end in `text` of a place; if it is missing there, of what would hold it. */
export function spanOf(place: string | undefined, text: string): [number, number] | null {
  const line = /^line (\d+)$/.exec(place ?? "")?.[1];
  if (line !== undefined) {
    const lines = text.split("\n").slice(0, Number(line));
    const end = lines.join("\n").length;
    return [end - (lines.at(-1)?.length ?? 0), end];
  }
  const document = parse(text);
  const keys = [...(place ?? "").matchAll(/\[(\d+)]|[^.[]+/g)];
  const path = keys.map(([key, index]) => (index === undefined ? key : Number(index)));
  for (; path.length > 0; path.pop()) {
    const node: unknown = document.getIn(path, true);
    if (isNode(node) && node.range) return [node.range[0], node.range[1]];
  }
  return null;
}
