import { NativeSelect } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";

import type { Attempt } from "@/api/jobs";

/** Sets `attempt` in the URL. Nothing is shown for a job with only one. */
export function AttemptSelect({ attempts, chosen }: { attempts: Attempt[]; chosen?: number }) {
  const navigate = useNavigate({ from: "/jobs/$jobId" });
  if (attempts.length < 2) return null;
  const hasTasks = attempts.some(({ task }) => task > 0);
  const options = attempts.map(({ number, task, node }) => ({
    value: String(number),
    label: `Attempt ${number}${hasTasks ? `, task ${task}` : ""}, on ${node}`,
  }));
  return (
    <NativeSelect
      aria-label="Attempt"
      data={[{ value: "", label: "Latest attempt" }, ...options]}
      value={chosen ?? ""}
      onChange={({ currentTarget: { value } }) =>
        void navigate({
          search: (old) => ({ ...old, attempt: value }),
          replace: true,
          resetScroll: false,
        })
      }
    />
  );
}
