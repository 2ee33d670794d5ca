import { Combobox, Group, Text, TextInput, type TextInputProps, useCombobox } from "@mantine/core";
import { useRef, useState } from "react";
import { flushSync } from "react-dom";

import { completionsOf, wordStart } from "./completion";
import { useDraft } from "./draft";

interface Props extends Omit<TextInputProps, "value" | "onChange"> {
  value: string;
  onText: (text: string) => void;
}

/** Offers the columns that match the name before the caret. */
export function CompletingInput({ value, onText, onBlur, ...input }: Props) {
  const { columns } = useDraft();
  const element = useRef<HTMLInputElement>(null);
  const [caret, setCaret] = useState<number | null>(null);
  const start = wordStart(value, caret ?? 0);
  const offered = caret === null ? [] : completionsOf(value.slice(start, caret), columns);
  const combobox = useCombobox({
    opened: offered.length > 0,
    onOpenedChange: (opened) => {
      if (!opened) setCaret(null);
    },
  });

  function complete(name: string) {
    flushSync(() => {
      onText(value.slice(0, start) + name + value.slice(caret ?? 0).replace(/^\w+/, ""));
      setCaret(null);
    });
    element.current?.setSelectionRange(start + name.length, start + name.length);
  }

  return (
    <Combobox
      store={combobox}
      onOptionSubmit={complete}
      keepMounted={false}
      position="bottom-start"
      width={380}
      shadow="md"
    >
      <Combobox.Target withExpandedAttribute>
        <TextInput
          ref={element}
          role="combobox"
          value={value}
          onChange={({ currentTarget }) => {
            onText(currentTarget.value);
            setCaret(currentTarget.selectionStart);
            combobox.resetSelectedOption();
          }}
          onBlur={(event) => {
            setCaret(null);
            onBlur?.(event);
          }}
          {...input}
        />
      </Combobox.Target>
      <Combobox.Dropdown>
        <Combobox.Options aria-label="Columns">
          {offered.map(({ name, type }) => (
            <Combobox.Option key={name} value={name} py={3}>
              <Group justify="space-between" wrap="nowrap">
                <span>{name}</span>
                <Text span size="xs" flex="none">
                  {type}
                </Text>
              </Group>
            </Combobox.Option>
          ))}
        </Combobox.Options>
      </Combobox.Dropdown>
    </Combobox>
  );
}
