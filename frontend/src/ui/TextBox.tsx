import type { ReactNode } from "react";

import classes from "./TextBox.module.css";

interface Props {
  label: string;
  /** It stays scrolled to its end as it grows, until the user scrolls away. */
  follows?: boolean;
  children: ReactNode;
}

/** Lines of a file. */
export function TextBox({ label, follows, children }: Props) {
  return (
    <div
      role="group"
      aria-label={label}
      tabIndex={0}
      className={classes.box}
      data-follows={follows}
    >
      <pre>{children}</pre>
    </div>
  );
}
