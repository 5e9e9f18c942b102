import { type ReactNode, useEffect, useRef } from "react";
import { Link, useLocation } from "wouter";
import { AccountMenu } from "../accounts/AccountMenu";
import { Logo } from "../ui/Logo";
import { ThemeToggle } from "../ui/ThemeToggle";
import { UnsentEdits } from "../workspace/UnsentEdits";
import classes from "./Frame.module.css";
import { pages } from "./pages";

const entries = pages
  .flatMap(({ path, nav }) => (nav ? [{ path, ...nav }] : []))
  .sort((a, b) => a.order - b.order);

/** A slim rail at the left, or on a phone along the foot; the page has the rest of the window. */
export function Frame({ children }: { children: ReactNode }) {
  const [location] = useLocation();
  const page = useRef<HTMLElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each new address starts at its top.
  useEffect(() => void page.current?.scrollTo(0, 0), [location]);
  return (
    <div className={classes.frame}>
      <a href="#page" className={classes.skip}>
        Skip to the page
      </a>
      <nav className={classes.rail} aria-label="Main">
        <Link href="/" className={classes.logo} aria-label="ActiveFusion">
          <Logo />
        </Link>
        {entries.map(({ path, label, icon: Icon }) => (
          <Link
            key={path}
            href={path}
            className={classes.entry}
            aria-current={location === path || location.startsWith(`${path}/`) ? "page" : undefined}
          >
            <Icon size={19} strokeWidth={1.75} />
            {label}
          </Link>
        ))}
        <div className={classes.foot}>
          <ThemeToggle />
          <AccountMenu />
        </div>
      </nav>
      <div className={classes.content}>
        <aside className={classes.notices} aria-label="Unsent edits">
          <UnsentEdits />
        </aside>
        <main ref={page} id="page" tabIndex={-1} className={classes.page}>
          {children}
        </main>
      </div>
    </div>
  );
}
