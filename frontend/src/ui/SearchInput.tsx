import { TextInput, type TextInputProps } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { useState } from "react";

interface Props extends Omit<TextInputProps, "value" | "onChange"> {
  value: string | undefined;
  onSearch: (text: string) => void;
}

const PAUSE_MS = 50;

/** For a value that lives elsewhere, such as in the URL, and so lags behind the keys. */
export function SearchInput({ value = "", onSearch, ...input }: Props) {
  const [typed, setTyped] = useState<{ text: string; sent: string[] } | null>(null);
  const search = useDebouncedCallback(onSearch, PAUSE_MS);
  // Any other value came from outside, as from the Back button.
  if (typed && !typed.sent.includes(value)) setTyped(null);
  return (
    <TextInput
      type="search"
      maxLength={200}
      value={typed?.text ?? value}
      onChange={({ currentTarget: { value: text } }) => {
        const since = typed?.sent.slice(typed.sent.indexOf(value)) ?? [value];
        setTyped({ text, sent: [...since, text.trim()] });
        search(text.trim());
      }}
      onBlur={() => {
        search.flush();
        setTyped(null);
      }}
      {...input}
    />
  );
}
