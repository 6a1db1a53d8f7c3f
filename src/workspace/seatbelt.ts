import { type Confinement, viewOf } from "./view.js";

/** /System/Volumes is left out, since it leads to every user's files. */
const SYSTEM = [
  ...["/usr", "/bin", "/sbin", "/opt", "/nix/store", "/System/Library", "/System/Cryptexes"],
  ...["/System/Volumes/Preboot/Cryptexes", "/Library/Apple", "/Library/Developer", "/Library/Frameworks"],
  ...["/Library/Java", "/Applications/Xcode.app", "/private/var/db/dyld", "/private/var/db/timezone"],
  ...["/private/var/select", "/private/var/run/resolv.conf"],
  ...["ssl", "hosts", "passwd", "group", "localtime", "protocols", "services"].map((name) => `/private/etc/${name}`),
];

const BASICS = `(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.proc"))
(allow ipc-posix-sem)
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read-metadata)
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))`;

/** Internet sockets and the resolver only: other local sockets lead to key agents and container daemons. */
const NETWORK = `(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip "*:*"))
(allow system-socket)
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration"))`;

/** The words that go before a command to run it under the macOS sandbox. The last rule that matches decides. */
export function seatbeltPrefix({ root, work, skills, scratch, network }: Confinement): string[] {
  const rules = [
    ...viewOf(SYSTEM, root)
      .filter(({ path }) => path !== "/")
      .map(({ path, visible }) => ({ path, rule: visible ? "allow file-read*" : "deny file-read*" })),
    { path: skills, rule: "allow file-read*" },
    { path: work, rule: "allow file-read* file-write*" },
    { path: scratch, rule: "allow file-read* file-write*" },
  ];
  const profile = [
    BASICS,
    ...rules.map(({ rule }, index) => `(${rule} (subpath (param "P${index}")))`),
    // Programs resolve their own path and their working folder through each folder above it.
    "(allow file-read-metadata (vnode-type DIRECTORY))",
    ...(network ? [NETWORK] : []),
  ];
  // Paths go in as parameters, so that none is ever read as part of the profile.
  const parameters = rules.flatMap(({ path }, index) => ["-D", `P${index}=${path}`]);
  return ["/usr/bin/sandbox-exec", "-p", profile.join("\n"), ...parameters, "--"];
}
