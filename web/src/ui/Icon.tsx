const PATHS = {
  run: "M5 3l8 5-8 5z",
  pause: "M5 3v10M11 3v10",
  forward: "M4 4l5 4-5 4zM12 4v8",
  back: "M12 4L7 8l5 4zM4 4v8",
  reset: "M3 3v3.5h3.5M3.3 6.5A5 5 0 1 1 3.4 10",
  frame: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4",
  follow: "M8 4a4 4 0 1 0 .01 0M8 1v4M8 11v4M1 8h4M11 8h4",
  gizmos: "M8 9V2M8 9l6 4M8 9l-6 4",
  panels: "M2 3h12v10H2zM6 3v7M2 10h12",
  plot: "M1.5 11l4-6 4 6 5-7",
  lock: "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5",
  close: "M4 4l8 8M12 4l-8 8",
  save: "M8 2v8M5 7l3 3 3-3M3 13.5h10",
};

interface Props {
  icon: keyof typeof PATHS;
  /** Its tooltip, and its name for a screen reader. */
  label: string;
  onClick: () => void;
  pressed?: boolean;
  disabled?: boolean;
  text?: string;
  class?: string;
}

export function IconButton({ icon, label, pressed, text, class: kind = "", ...rest }: Props) {
  return (
    <button class={`icon ${kind}`} title={label} aria-label={text ?? label} aria-pressed={pressed} {...rest}>
      <svg viewBox="0 0 16 16" class={icon}>
        <path d={PATHS[icon]} />
      </svg>
      {text}
    </button>
  );
}
