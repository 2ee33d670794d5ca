import { Container, Group, Text } from "@mantine/core";
import { Link, Outlet } from "@tanstack/react-router";

import logo from "./logo.svg";
import classes from "./Shell.module.css";

export function Shell() {
  return (
    <>
      <header className={classes.header}>
        <Container size="xl">
          <Group h={56} gap="lg" wrap="nowrap">
            <Group gap="xs" wrap="nowrap">
              <img src={logo} alt="" width={28} height={28} />
              <Text fw={700} size="lg">
                hepherd
              </Text>
            </Group>
            <Group component="nav" aria-label="Main" gap={4} wrap="nowrap">
              <Link
                to="/"
                activeOptions={{ exact: true, includeSearch: false }}
                className={classes.link}
              >
                Jobs
              </Link>
              <Link to="/submit" className={classes.link}>
                Submit
              </Link>
            </Group>
          </Group>
        </Container>
      </header>
      <Container component="main" size="xl" py="lg">
        <Outlet />
      </Container>
    </>
  );
}
