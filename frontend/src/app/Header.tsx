import {
  ActionIcon,
  Container,
  Group,
  Text,
  useComputedColorScheme,
  useMantineColorScheme,
} from "@mantine/core";
import { Link } from "@tanstack/react-router";

import type { Account } from "@/api/accounts";
import { WhoIsIn } from "@/features/login/WhoIsIn";

import logo from "./logo.svg";
import classes from "./Shell.module.css";

const PAGES = [
  { to: "/", name: "Jobs" },
  { to: "/submit", name: "Submit", roles: ["user", "admin"] },
  { to: "/compare", name: "Compare" },
  { to: "/cluster", name: "Cluster" },
  { to: "/account", name: "Account" },
  { to: "/admin", name: "Admin", roles: ["admin"] },
];

function ThemeSwitch() {
  // Otherwise it adds a <style>, which the Content-Security-Policy refuses.
  const { setColorScheme } = useMantineColorScheme({ keepTransitions: true });
  const other = useComputedColorScheme() === "dark" ? "light" : "dark";
  const label = `Use the ${other} theme`;
  return (
    <ActionIcon
      variant="default"
      size={30}
      ml="auto"
      aria-label={label}
      title={label}
      onClick={() => setColorScheme(other)}
    >
      <svg viewBox="0 0 16 16" width={16} aria-hidden>
        <circle cx={8} cy={8} r={6.5} fill="none" stroke="currentColor" strokeWidth={1.5} />
        <path d="M8 1.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />
      </svg>
    </ActionIcon>
  );
}

export function Header({ me }: { me: Account | null | undefined }) {
  const pages = PAGES.filter(({ roles }) => me && (roles?.includes(me.role) ?? true));
  return (
    <header className={classes.header}>
      <a href="#content" className={classes.skip}>
        Skip to the content
      </a>
      <Container size={1400}>
        <Group mih={56} py={4} gap="sm">
          <Group gap="xs" wrap="nowrap">
            <img src={logo} alt="" width={28} height={28} />
            <Text fw={700} size="lg">
              hepherd
            </Text>
          </Group>
          {me && (
            <Group component="nav" aria-label="Main" gap={2}>
              {pages.map(({ to, name }) => (
                <Link
                  key={to}
                  to={to}
                  activeOptions={{ exact: true, includeSearch: false }}
                  className={classes.link}
                >
                  {name}
                </Link>
              ))}
            </Group>
          )}
          <ThemeSwitch />
          {me && <WhoIsIn account={me} />}
        </Group>
      </Container>
    </header>
  );
}
