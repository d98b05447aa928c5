/** A table as its sender wrote it, in a file that is removed after the operation. */
export interface Upload {
  path: string;
  content_type?: string;
}
