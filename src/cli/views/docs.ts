import type { Output } from "../../ops/catalogue.js";
import { plural } from "../../util/text.js";
import { blocks, section } from "../layout.js";

export function view({ folder, pages }: Output<"docs">): string {
  const paths = (state: string): string[] => pages.filter((page) => page.state === state).map(({ path }) => path);
  const written = paths("written").length;
  return blocks(
    section("Kept, since they were not generated", paths("kept")),
    section("Removed, since their skills are gone", paths("removed")),
    written > 0
      ? `Wrote ${plural(written, "page")} in ${folder}. A page counts once git tracks it.`
      : `The generated pages in ${folder} are up to date.`,
  );
}
