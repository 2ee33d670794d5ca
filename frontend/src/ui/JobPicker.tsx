import { Select } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { jobsQuery, TRIAL_LABEL } from "@/api/jobs";

interface Props {
  label: string;
  onPick: (id: string) => void;
  disabled?: boolean;
}

/** Finds one of the jobs that the user may see, by its name or id. */
export function JobPicker({ label, onPick, disabled }: Props) {
  const [typed, setTyped] = useState("");
  const [search] = useDebouncedValue(typed.trim(), 100);
  const { data, error } = useQuery({
    ...jobsQuery({ search: search || undefined, without: TRIAL_LABEL, limit: 10 }),
    placeholderData: keepPreviousData,
  });
  return (
    <Select
      aria-label={label}
      placeholder={`${label}…`}
      w={210}
      disabled={disabled}
      searchable
      maxLength={200}
      searchValue={typed}
      onSearchChange={setTyped}
      filter={({ options }) => options}
      data={data?.items.map(({ id, name, state }) => ({
        value: id,
        label: `${name} (${id}, ${state})`,
      }))}
      nothingFoundMessage={error ? "Could not load the jobs" : data ? "No such job" : "Loading…"}
      comboboxProps={{ width: 420, position: "bottom-start" }}
      withScrollArea={false}
      value={null}
      onChange={(id) => {
        if (id) onPick(id);
      }}
    />
  );
}
