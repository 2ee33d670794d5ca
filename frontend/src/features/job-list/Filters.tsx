import { Checkbox, Chip, Group } from "@mantine/core";

import { useMe } from "@/api/useMe";
import { SearchInput } from "@/ui/SearchInput";

import { STATES, useListChange, useListSearch } from "./listSearch";

export function Filters() {
  const { search, states } = useListSearch();
  const change = useListChange();
  const { me } = useMe();
  return (
    <Group role="search" gap="xs">
      <SearchInput
        aria-label="Name or ID"
        placeholder="Search by name or ID"
        flex="1 1 14rem"
        value={search.search}
        onSearch={(text) => change({ search: text }, true)}
      />
      {me?.role !== "user" && (
        <SearchInput
          aria-label="Owner"
          placeholder="Owner"
          w={130}
          maxLength={100}
          value={search.owner}
          onSearch={(owner) => change({ owner }, true)}
        />
      )}
      <SearchInput
        aria-label="Labels"
        placeholder="label=value"
        w={160}
        value={search.label}
        onSearch={(label) => change({ label }, true)}
      />
      <Chip.Group multiple value={states} onChange={(picked) => change({ state: picked.join() })}>
        <Group role="group" aria-label="States" gap={6}>
          {STATES.map((state) => (
            <Chip key={state} value={state} variant="outline" color="blue.8">
              {state}
            </Chip>
          ))}
        </Group>
      </Chip.Group>
      <Checkbox
        label="Trials"
        checked={!!search.trials}
        onChange={({ currentTarget }) =>
          change({ trials: currentTarget.checked ? "yes" : undefined })
        }
      />
    </Group>
  );
}
