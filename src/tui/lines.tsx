import { Box, Text, type TextProps } from "ink";
import { memo, type ReactElement } from "react";
import type { Line, Style } from "./text.js";

const STYLES: Record<Style, TextProps> = {
  bold: { bold: true },
  dim: { dimColor: true },
  good: { color: "green" },
  bad: { color: "red" },
  warn: { color: "yellow" },
  key: { color: "cyan" },
  chosen: { inverse: true },
  added: { color: "green", inverse: true },
  removed: { color: "red", inverse: true },
};

export const Row = memo(function Row({ line, colour }: { line: Line; colour: boolean }): ReactElement {
  return (
    <Box height={1} flexShrink={0}>
      <Text wrap="truncate">
        {line.map(({ text, style }, index) =>
          colour && style ? (
            <Text key={index} {...STYLES[style]}>
              {text}
            </Text>
          ) : (
            text
          ),
        )}
      </Text>
    </Box>
  );
});

export function Lines({ lines, colour }: { lines: Line[]; colour: boolean }): ReactElement {
  return (
    <Box flexDirection="column">
      {lines.map((line, index) => (
        <Row key={index} line={line} colour={colour} />
      ))}
    </Box>
  );
}
