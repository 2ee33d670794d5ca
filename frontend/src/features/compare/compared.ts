import type { JobDetail } from "@/api/jobs";
import { colorAt } from "@/ui/colors";

export interface Compared {
  job: JobDetail;
  /** Such as "B: dimuon", since names may be the same. */
  name: string;
  color: string;
}

/** As many as there are colours. */
export const MOST_JOBS = 7;

export function compared(job: JobDetail, position: number): Compared {
  return { job, name: `${"ABCDEFG".charAt(position)}: ${job.name}`, color: colorAt(position) };
}
