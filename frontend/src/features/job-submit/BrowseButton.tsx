import { Button, type ButtonProps } from "@mantine/core";
import { useState } from "react";

import { Dialog } from "@/ui/Dialog";

import { DataBrowser, type Picked } from "./DataBrowser";

interface Props extends ButtonProps {
  events?: boolean;
  onPick: (picked: Picked) => void;
}

export function BrowseButton({ events = false, onPick, ...button }: Props) {
  const [opened, setOpened] = useState(false);
  return (
    <>
      <Button variant="default" size="xs" onClick={() => setOpened(true)} {...button} />
      <Dialog title="Pick a file" size="xl" opened={opened} onClose={() => setOpened(false)}>
        <DataBrowser
          events={events}
          onPick={(picked) => {
            setOpened(false);
            onPick(picked);
          }}
        />
      </Dialog>
    </>
  );
}
