import { type ComponentProps, type ReactNode, useId } from "react";

interface Labelled {
  label: ReactNode;
  hint?: ReactNode;
}

interface FrameProps extends Labelled {
  className?: string;
  control(wiring: { id: string; "aria-describedby"?: string }): ReactNode;
}

function Frame({ label, hint, className = "field", control }: FrameProps): ReactNode {
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div className={className}>
      <label htmlFor={id}>{label}</label>
      {control({ id, "aria-describedby": hintId })}
      {hint && (
        <p className="hint" id={hintId}>
          {hint}
        </p>
      )}
    </div>
  );
}

export function TextField({ label, hint, ...rest }: Labelled & ComponentProps<"input">): ReactNode {
  return <Frame label={label} hint={hint} control={(wiring) => <input {...wiring} {...rest} />} />;
}

export function TextArea({ label, hint, ...rest }: Labelled & ComponentProps<"textarea">): ReactNode {
  return <Frame label={label} hint={hint} control={(wiring) => <textarea rows={3} {...wiring} {...rest} />} />;
}

export function SelectField({ label, hint, ...rest }: Labelled & ComponentProps<"select">): ReactNode {
  return <Frame label={label} hint={hint} control={(wiring) => <select {...wiring} {...rest} />} />;
}

export function Checkbox({ label, hint, ...rest }: Labelled & ComponentProps<"input">): ReactNode {
  const control: FrameProps["control"] = (wiring) => <input type="checkbox" {...wiring} {...rest} />;
  return <Frame className="checkbox" label={label} hint={hint} control={control} />;
}
