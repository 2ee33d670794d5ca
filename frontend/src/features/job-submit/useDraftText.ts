import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { useEffect, useState } from "react";

import { jobFileQuery } from "@/api/jobs";
import { useMe } from "@/api/useMe";

import { FIRST_EXAMPLE } from "./examples";

/** The job file's text, which outlasts a reload of the tab. `?from=ID` replaces it by a job's. */
export function useDraftText() {
  const queryClient = useQueryClient();
  const navigate = useNavigate({ from: "/submit" });
  const { from } = useSearch({ from: "/submit" });
  const key = `draft of ${useMe().me?.name ?? ""}`;
  const [text, setText] = useState(() => sessionStorage.getItem(key) ?? FIRST_EXAMPLE);
  const [replaced, setReplaced] = useState<string | null>(null);
  useEffect(() => sessionStorage.setItem(key, text), [key, text]);

  function replace(next: string) {
    setReplaced(text === FIRST_EXAMPLE ? null : text);
    setText(next);
  }

  const cloning = useMutation({
    mutationFn: (id: string) => queryClient.query(jobFileQuery(id)),
    onSuccess: (next) => replace(next),
    onSettled: () => navigate({ search: {}, replace: true }),
  });
  const { mutate: clone } = cloning;
  useEffect(() => {
    if (from) clone(from);
  }, [from, clone]);

  const undo = replaced === null || replaced === text ? undefined : () => replace(replaced);
  return { text, setText, replace, undo, cloning, isArriving: !!from };
}
