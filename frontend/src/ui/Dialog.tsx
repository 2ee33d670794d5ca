import { Modal } from "@mantine/core";
import type { ReactNode } from "react";

interface Props {
  title: string;
  size?: string;
  opened: boolean;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog(props: Props) {
  // Locking the page's scrolling adds a <style>, which the Content-Security-Policy refuses.
  return (
    <Modal
      lockScroll={false}
      closeButtonProps={{ "aria-label": "Close" }}
      transitionProps={{ duration: 0 }}
      styles={{ title: { fontWeight: 700 } }}
      {...props}
    />
  );
}
