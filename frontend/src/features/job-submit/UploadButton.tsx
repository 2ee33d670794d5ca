import { Button, FileButton, Input } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";

import { uploadFiles } from "@/api/data";
import { sentence } from "@/ui/format";

interface Props {
  children: string;
  multiple?: boolean;
  onUploaded: (folder: string, files: File[]) => void;
}

/** Sends files from the user's machine into one new folder. */
export function UploadButton({ children, multiple, onUploaded }: Props) {
  const forgetPicked = useRef<() => void>(null);
  const { mutate, error, isPending } = useMutation({
    mutationFn: uploadFiles,
    onSuccess: (folder, files) => onUploaded(folder, files),
  });

  function send(picked: File[] | File | null) {
    const files = [picked ?? []].flat();
    if (files.length > 0) mutate(files);
    // Otherwise picking the same file again, after editing it, would do nothing.
    forgetPicked.current?.();
  }

  return (
    <>
      <FileButton onChange={send} resetRef={forgetPicked} multiple={multiple}>
        {(props) => (
          <Button variant="default" size="xs" loading={isPending} {...props}>
            {children}
          </Button>
        )}
      </FileButton>
      {error && <Input.Error role="alert">{sentence(error.message)}</Input.Error>}
    </>
  );
}
