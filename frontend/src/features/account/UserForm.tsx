import { Button, Checkbox, Group, NativeSelect, Stack, TextInput } from "@mantine/core";
import { useMutation, useQueryClient } from "@tanstack/react-query";

import { type Account, addUser, changeUser, setPassword } from "@/api/accounts";
import { ProblemNotice } from "@/ui/ProblemNotice";

import { entered, NewPassword } from "./NewPassword";

const GIB = 2 ** 30;
const FIELDS = ["name", "password", "share", "max_cores", "max_memory_bytes", "max_priority"];
const ROLES = [
  { value: "viewer", label: "Viewer: sees every job, changes nothing" },
  { value: "user", label: "User: submits, and sees their own jobs" },
  { value: "admin", label: "Admin: everything" },
];

async function save(form: HTMLFormElement, user?: Account) {
  const text = (name: string) => entered(form, name);
  const limit = (name: string, unit = 1) =>
    text(name) ? Math.round(Number(text(name)) * unit) : null;
  const password = text("password") || undefined;
  const settings = {
    role: text("role") as Account["role"],
    share: Number(text("share")),
    max_cores: limit("max_cores"),
    max_memory_bytes: limit("max_memory_bytes", GIB),
    max_priority: Number(text("max_priority")),
  };
  if (!user) return addUser({ name: text("name"), password, ...settings });
  const changed = await changeUser(user.name, { ...settings, disabled: !!text("disabled") });
  return password ? setPassword(user.name, { password }) : changed;
}

/** Changes `user`, or adds one. */
export function UserForm({ user, onSaved }: { user?: Account; onSaved: () => void }) {
  const queryClient = useQueryClient();
  const { mutate, error, isPending } = useMutation({
    mutationFn: (form: HTMLFormElement) => save(form, user),
    onSuccess: onSaved,
    onSettled: () => queryClient.invalidateQueries(),
  });
  const at = (name: string) => ({
    name,
    error: error?.place === name && error.message,
    withAsterisk: false,
  });
  const quota = { type: "number", min: 0, placeholder: "No limit" };
  const memory = user?.max_memory_bytes;
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        mutate(event.currentTarget);
      }}
    >
      <Stack gap="sm">
        {!user && (
          <TextInput
            {...at("name")}
            label="Name"
            description="Lower-case letters, digits, . _ and -, with a letter first."
            pattern="[a-z][a-z0-9._\-]{0,31}"
            autoComplete="off"
            required
            data-autofocus
          />
        )}
        <NativeSelect name="role" label="Role" data={ROLES} defaultValue={user?.role ?? "user"} />
        <NewPassword
          {...at("password")}
          label="Password"
          placeholder={user ? "Unchanged" : "None: only tokens or OIDC"}
        />
        <Group grow align="flex-start">
          <TextInput
            {...at("max_cores")}
            {...quota}
            label="Cores at once"
            defaultValue={user?.max_cores ?? ""}
          />
          <TextInput
            {...at("max_memory_bytes")}
            {...quota}
            step="any"
            label="Memory at once (GiB)"
            defaultValue={typeof memory === "number" ? memory / GIB : ""}
          />
        </Group>
        <Group grow align="flex-start">
          <TextInput
            {...at("share")}
            type="number"
            step="any"
            required
            label="Fair-share weight"
            defaultValue={user?.share ?? 1}
          />
          <TextInput
            {...at("max_priority")}
            type="number"
            required
            label="Highest priority"
            defaultValue={user?.max_priority ?? 0}
          />
        </Group>
        {user && (
          <Checkbox
            name="disabled"
            label="Disabled: this ends their tokens and sessions"
            defaultChecked={user.disabled}
          />
        )}
        {!FIELDS.includes(error?.place ?? "") && (
          <ProblemNotice problem={error} title="Could not save the user" />
        )}
        <Button type="submit" loading={isPending}>
          Save
        </Button>
      </Stack>
    </form>
  );
}
