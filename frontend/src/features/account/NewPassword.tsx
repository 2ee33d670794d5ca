import { TextInput, type TextInputProps } from "@mantine/core";

export function NewPassword(props: TextInputProps) {
  return (
    <TextInput
      name="password"
      type="password"
      autoComplete="new-password"
      description="At least 12 characters."
      minLength={12}
      withAsterisk={false}
      {...props}
    />
  );
}

/** What is in a form's field of that name. */
export function entered(form: HTMLFormElement, name: string): string {
  const value = new FormData(form).get(name);
  return typeof value === "string" ? value : "";
}
