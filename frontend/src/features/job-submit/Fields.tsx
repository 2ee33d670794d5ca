/** The form's inputs. Each shows one place of the job file, and any mistake that is there. */

import { CloseButton, Group, Input, Stack, Textarea, TextInput } from "@mantine/core";
import { useState } from "react";

import { sentence } from "@/ui/format";
import { SmallButton } from "@/ui/SmallButton";

import { CompletingInput } from "./CompletingInput";
import { unusedName, useDraft } from "./draft";
import classes from "./Form.module.css";
import { isWithin, type Path, placeOf, rename } from "./jobDocument";

interface Props {
  path: Path;
  label?: string;
  "aria-label"?: string;
  placeholder?: string;
  description?: string;
  /** Its share of a row's width. */
  grow?: number;
  /** It holds an expression, or names columns. */
  code?: boolean;
  /** Its key stays when it is emptied, as that says what kind of step or input this is. */
  essential?: boolean;
  /** It is a list: on one line with commas, or with an item on each line. */
  list?: "commas" | "lines";
}

const PLAIN = { spellCheck: false, autoCapitalize: "off", autoComplete: "off" };

/** Whether its text would be read back as the same value. */
function fitsField(stored: unknown, list: Props["list"]): boolean {
  if (typeof stored !== "object" || stored === null) return true;
  const whole = list === "lines" ? /^\S(.*\S)?$/ : /^[^,\s]+$/;
  return (
    !!list &&
    Array.isArray(stored) &&
    stored.every((item) => typeof item === "string" && whole.test(item))
  );
}

export function Field({ path, grow = 1, code, essential, list, ...labels }: Props) {
  const { at, textsAt, put, mistake } = useDraft();
  // The file has it trimmed and split, which must not get in the way of typing.
  const [typed, setTyped] = useState<string | null>(null);
  const stored = at(...path);
  const isNested = typed === null && !fitsField(stored, list);
  const value =
    typed ??
    (isNested
      ? "(see the job file)"
      : textsAt(...path)
          .join(list === "lines" ? "\n" : ", ")
          .trimEnd());
  const [wasLong] = useState(value.includes("\n"));

  function change(text: string) {
    setTyped(text);
    const entries = text.split(list === "lines" ? "\n" : /[,\s]/).map((entry) => entry.trim());
    const next = list ? entries.filter(Boolean) : text.trim();
    put(path, next.length > 0 || essential ? next : undefined);
  }

  const shared = {
    ...labels,
    ...PLAIN,
    value,
    disabled: isNested,
    flex: `${grow} 1 ${grow * 6}rem`,
    miw: 0,
    classNames: { input: code || list ? classes.code : undefined, error: classes.mistake },
    error: mistake && isWithin(mistake.place, path) && sentence(mistake.message),
    onBlur: () => setTyped(null),
  };
  if (list === "lines" || wasLong || value.includes("\n")) {
    return (
      <Textarea
        {...shared}
        autosize
        maxRows={10}
        onChange={({ currentTarget }) => change(currentTarget.value)}
      />
    );
  }
  if (code) return <CompletingInput {...shared} onText={change} />;
  return <TextInput {...shared} onChange={({ currentTarget }) => change(currentTarget.value)} />;
}

/** The name of the key at the end of `path`. It changes on leaving, as that may reorder the rows. */
export function KeyField({ path, ...labels }: Pick<Props, "path" | "label" | "aria-label">) {
  const { keysAt, edit } = useDraft();
  const [typed, setTyped] = useState<string | null>(null);
  const key = String(path.at(-1));
  const isTaken =
    typed !== null && typed.trim() !== key && keysAt(...path.slice(0, -1)).includes(typed.trim());
  return (
    <TextInput
      {...labels}
      {...PLAIN}
      flex="1 1 6rem"
      classNames={{ input: classes.code }}
      value={typed ?? key}
      error={isTaken && "That name is taken."}
      onChange={({ currentTarget }) => setTyped(currentTarget.value)}
      onBlur={() => {
        if (typed?.trim()) edit((text) => rename(text, path, typed.trim()));
        setTyped(null);
      }}
    />
  );
}

/** A mistake inside `path` that is at none of the `fields` below it. */
export function OtherMistake({ path, fields }: { path: Path; fields: Path[] }) {
  const { mistake } = useDraft();
  if (!mistake || !isWithin(mistake.place, path)) return null;
  if (fields.some((field) => isWithin(mistake.place, [...path, ...field]))) return null;
  const inner = mistake.place?.slice(placeOf(path).length).replace(/^\./, "");
  return (
    <Input.Error className={classes.mistake}>
      {inner ? `${inner}: ${mistake.message}` : sentence(mistake.message)}
    </Input.Error>
  );
}

/** A mapping whose keys the user names, such as new columns. */
export function Entries({
  path,
  noun,
  valueName,
  code,
}: {
  path: Path;
  noun: string;
  valueName: string;
  code?: boolean;
}) {
  const { keysAt, put } = useDraft();
  const keys = keysAt(...path);
  return (
    <Stack gap={6} align="stretch">
      {keys.map((key, position) => (
        <Group key={position} gap={6} align="flex-start" wrap="nowrap">
          <KeyField path={[...path, key]} aria-label={`Name of the ${noun}`} />
          <span className={classes.equals}>=</span>
          <Field
            path={[...path, key]}
            aria-label={`${valueName} of ${key}`}
            placeholder={valueName}
            grow={3}
            code={code}
            essential
          />
          <CloseButton
            mt={4}
            aria-label={`Remove ${key}`}
            onClick={() => put([...path, key], undefined)}
          />
        </Group>
      ))}
      <div>
        <SmallButton onClick={() => put([...path, unusedName(noun, keys)], "")}>
          Add a {noun}
        </SmallButton>
      </div>
    </Stack>
  );
}

export function Row({ children }: { children: React.ReactNode }) {
  return (
    <Group gap="xs" align="flex-start">
      {children}
    </Group>
  );
}
