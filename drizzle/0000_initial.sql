CREATE TABLE `sessions` (
	`hash` text PRIMARY KEY NOT NULL,
	`kind` text NOT NULL,
	`token_hash` text NOT NULL,
	`expires_at` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `tokens` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`name` text NOT NULL,
	`role` text NOT NULL,
	`hash` text NOT NULL,
	`created_at` text NOT NULL,
	`revoked_at` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `tokens_hash_unique` ON `tokens` (`hash`);--> statement-breakpoint
CREATE TABLE `audit_trail` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`at` text NOT NULL,
	`actor` text NOT NULL,
	`channel` text NOT NULL,
	`action` text NOT NULL,
	`model_name` text,
	`detail` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `audit_by_model` ON `audit_trail` (`model_name`);--> statement-breakpoint
CREATE TABLE `checkpoint_values` (
	`thread_id` text NOT NULL,
	`namespace` text NOT NULL,
	`channel` text NOT NULL,
	`version` text NOT NULL,
	`type` text NOT NULL,
	`value` blob NOT NULL,
	PRIMARY KEY(`thread_id`, `namespace`, `channel`, `version`)
);
--> statement-breakpoint
CREATE TABLE `checkpoint_writes` (
	`thread_id` text NOT NULL,
	`namespace` text NOT NULL,
	`checkpoint_id` text NOT NULL,
	`task_id` text NOT NULL,
	`position` integer NOT NULL,
	`task_path` text NOT NULL,
	`channel` text NOT NULL,
	`type` text NOT NULL,
	`value` blob NOT NULL,
	PRIMARY KEY(`thread_id`, `namespace`, `checkpoint_id`, `task_id`, `position`)
);
--> statement-breakpoint
CREATE TABLE `checkpoints` (
	`thread_id` text NOT NULL,
	`namespace` text NOT NULL,
	`checkpoint_id` text NOT NULL,
	`parent_id` text,
	`checkpoint` blob NOT NULL,
	`metadata` blob NOT NULL,
	PRIMARY KEY(`thread_id`, `namespace`, `checkpoint_id`)
);
--> statement-breakpoint
CREATE TABLE `check_reports` (
	`check_id` integer PRIMARY KEY NOT NULL,
	`report` text NOT NULL,
	`performance` text,
	FOREIGN KEY (`check_id`) REFERENCES `checks`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `checks` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`model_id` integer NOT NULL,
	`status` text NOT NULL,
	`rows` integer NOT NULL,
	`champion_version` integer,
	`reference_id` integer,
	`window_start` text,
	`window_end` text,
	`drift` real,
	`drifted_columns` integer DEFAULT 0 NOT NULL,
	`metric` text,
	`estimated_metric` real,
	`labelled_rows` integer DEFAULT 0 NOT NULL,
	`matures_at` text,
	`rescore_requests` integer DEFAULT 0 NOT NULL,
	`created_at` text NOT NULL,
	FOREIGN KEY (`model_id`) REFERENCES `models`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `checks_by_model` ON `checks` (`model_id`);--> statement-breakpoint
CREATE INDEX `checks_by_period` ON `checks` (`model_id`,`window_start`);--> statement-breakpoint
CREATE TABLE `batches` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`model_id` integer NOT NULL,
	`idempotency_key` text,
	`rows` integer NOT NULL,
	`created_at` text NOT NULL,
	FOREIGN KEY (`model_id`) REFERENCES `models`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `batches_by_model` ON `batches` (`model_id`);--> statement-breakpoint
CREATE UNIQUE INDEX `batches_model_id_idempotency_key_unique` ON `batches` (`model_id`,`idempotency_key`);--> statement-breakpoint
CREATE TABLE `model_references` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`model_id` integer NOT NULL,
	`path` text NOT NULL,
	`rows` integer NOT NULL,
	`created_at` text NOT NULL,
	FOREIGN KEY (`model_id`) REFERENCES `models`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `references_by_model` ON `model_references` (`model_id`);--> statement-breakpoint
CREATE TABLE `row_files` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`model_id` integer NOT NULL,
	`kind` text NOT NULL,
	`path` text NOT NULL,
	`rows` integer NOT NULL,
	`first_time` text,
	`last_time` text,
	`check_id` integer,
	`created_at` text NOT NULL,
	FOREIGN KEY (`model_id`) REFERENCES `models`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`check_id`) REFERENCES `checks`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `row_files_by_model` ON `row_files` (`model_id`,`kind`,`check_id`);--> statement-breakpoint
CREATE INDEX `row_files_by_check` ON `row_files` (`check_id`);--> statement-breakpoint
CREATE TABLE `incidents` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`kind` text NOT NULL,
	`source` text NOT NULL,
	`description` text NOT NULL,
	`severity` text NOT NULL,
	`model_name` text,
	`key` text,
	`occurrences` integer DEFAULT 1 NOT NULL,
	`last_seen_at` text NOT NULL,
	`announced_at` text,
	`created_at` text NOT NULL,
	`resolved_at` text
);
--> statement-breakpoint
CREATE INDEX `incidents_by_model` ON `incidents` (`model_name`);--> statement-breakpoint
CREATE INDEX `incidents_by_key` ON `incidents` (`key`,`resolved_at`);--> statement-breakpoint
CREATE INDEX `incidents_by_announcement` ON `incidents` (`severity`,`announced_at`);--> statement-breakpoint
CREATE TABLE `approvals` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`thread_id` text NOT NULL,
	`model_id` integer NOT NULL,
	`action` text NOT NULL,
	`champion_version` integer,
	`status` text NOT NULL,
	`created_at` text NOT NULL,
	`reminded_at` text,
	`decided_at` text,
	`decided_by` text,
	`channel` text,
	`note` text,
	FOREIGN KEY (`thread_id`) REFERENCES `investigations`(`thread_id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `approvals_thread_id_unique` ON `approvals` (`thread_id`);--> statement-breakpoint
CREATE INDEX `approvals_by_status` ON `approvals` (`status`);--> statement-breakpoint
CREATE INDEX `approvals_by_model` ON `approvals` (`model_id`,`status`);--> statement-breakpoint
CREATE TABLE `investigations` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`thread_id` text NOT NULL,
	`model_id` integer NOT NULL,
	`check_id` integer,
	`champion_version` integer,
	`cause` text NOT NULL,
	`status` text NOT NULL,
	`proposal` text,
	`outcome` text,
	`joined_to` text,
	`runner` text,
	`created_at` text NOT NULL,
	`finished_at` text,
	FOREIGN KEY (`model_id`) REFERENCES `models`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`check_id`) REFERENCES `checks`(`id`) ON UPDATE no action ON DELETE set null
);
--> statement-breakpoint
CREATE UNIQUE INDEX `investigations_thread_id_unique` ON `investigations` (`thread_id`);--> statement-breakpoint
CREATE INDEX `investigations_by_model` ON `investigations` (`model_id`);--> statement-breakpoint
CREATE INDEX `investigations_by_check` ON `investigations` (`check_id`);--> statement-breakpoint
CREATE TABLE `run_events` (
	`investigation_id` integer NOT NULL,
	`seq` integer NOT NULL,
	`at` text NOT NULL,
	`body` text NOT NULL,
	PRIMARY KEY(`investigation_id`, `seq`),
	FOREIGN KEY (`investigation_id`) REFERENCES `investigations`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `jobs` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`kind` text NOT NULL,
	`payload` text NOT NULL,
	`queue` text,
	`key` text,
	`model_name` text,
	`run_at` text NOT NULL,
	`attempts` integer DEFAULT 0 NOT NULL,
	`lease_token` text,
	`holder_host` text,
	`holder_pid` integer,
	`created_at` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `jobs_key_unique` ON `jobs` (`key`);--> statement-breakpoint
CREATE INDEX `jobs_by_time` ON `jobs` (`run_at`);--> statement-breakpoint
CREATE INDEX `jobs_by_queue` ON `jobs` (`queue`);--> statement-breakpoint
CREATE TABLE `chat_turns` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`model_id` integer NOT NULL,
	`message` text NOT NULL,
	`reply` text NOT NULL,
	`actor` text NOT NULL,
	`input_tokens` integer NOT NULL,
	`output_tokens` integer NOT NULL,
	`created_at` text NOT NULL,
	FOREIGN KEY (`model_id`) REFERENCES `models`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `chat_turns_by_model` ON `chat_turns` (`model_id`);--> statement-breakpoint
CREATE TABLE `llms` (
	`model_id` integer PRIMARY KEY NOT NULL,
	`provider` text,
	`capabilities` text NOT NULL,
	`system_prompt` text NOT NULL,
	`temperature` real,
	`max_tokens` integer,
	`samples` integer NOT NULL,
	`questions` text NOT NULL,
	`baseline_run_id` integer,
	FOREIGN KEY (`model_id`) REFERENCES `models`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `probe_answers` (
	`run_id` integer NOT NULL,
	`round` integer NOT NULL,
	`question` integer NOT NULL,
	`sample` integer NOT NULL,
	`answer` text NOT NULL,
	`served_by` text,
	`input_tokens` integer DEFAULT 0 NOT NULL,
	`output_tokens` integer DEFAULT 0 NOT NULL,
	PRIMARY KEY(`run_id`, `round`, `question`, `sample`),
	FOREIGN KEY (`run_id`) REFERENCES `probe_runs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `probe_runs` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`model_id` integer NOT NULL,
	`kind` text NOT NULL,
	`status` text NOT NULL,
	`questions` text NOT NULL,
	`sampling` text NOT NULL,
	`confirming` text,
	`baseline_run_id` integer,
	`check_id` integer,
	`thread_id` text,
	`report` text,
	`error` text,
	`created_at` text NOT NULL,
	`finished_at` text,
	FOREIGN KEY (`model_id`) REFERENCES `models`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`check_id`) REFERENCES `checks`(`id`) ON UPDATE no action ON DELETE set null
);
--> statement-breakpoint
CREATE INDEX `probe_runs_by_model` ON `probe_runs` (`model_id`);--> statement-breakpoint
CREATE INDEX `probe_runs_by_check` ON `probe_runs` (`check_id`);--> statement-breakpoint
CREATE TABLE `provider_usage` (
	`provider` text PRIMARY KEY NOT NULL,
	`calls` integer NOT NULL,
	`input_tokens` integer NOT NULL,
	`output_tokens` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `models` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`name` text NOT NULL,
	`description` text DEFAULT '' NOT NULL,
	`kind` text NOT NULL,
	`sample` integer DEFAULT false NOT NULL,
	`task` text,
	`columns` text DEFAULT '{}' NOT NULL,
	`settings` text DEFAULT '{}' NOT NULL,
	`metric` text,
	`positive_class` text,
	`trainer` text,
	`deploy_hook` text,
	`schema` text,
	`target` text,
	`reference_id` integer,
	`champion_version` integer,
	`snoozed_until` text,
	`outgoing_version` integer,
	`state` text DEFAULT 'active' NOT NULL,
	`created_at` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `models_name_unique` ON `models` (`name`);--> statement-breakpoint
CREATE TABLE `versions` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`model_id` integer NOT NULL,
	`version` integer NOT NULL,
	`stage` text NOT NULL,
	`origin` text NOT NULL,
	`thread_id` text,
	`label` text,
	`uri` text,
	`artifact` text,
	`artifact_sha256` text,
	`training_rows` integer,
	`performance` text,
	`accepted_performance` text,
	`trained_through_check` integer,
	`serving_after_check` integer,
	`inherited_rows` integer DEFAULT 0 NOT NULL,
	`reference_id` integer,
	`created_at` text NOT NULL,
	`promoted_at` text,
	`replaced_version` integer,
	`deploy_key` text,
	`live_at` text,
	FOREIGN KEY (`model_id`) REFERENCES `models`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `versions_model_id_version_unique` ON `versions` (`model_id`,`version`);--> statement-breakpoint
CREATE TABLE `handled_updates` (
	`update_id` integer PRIMARY KEY NOT NULL,
	`handled_at` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `pages` (
	`chat_id` integer NOT NULL,
	`message_id` integer NOT NULL,
	`thread_id` text NOT NULL,
	PRIMARY KEY(`chat_id`, `message_id`),
	FOREIGN KEY (`thread_id`) REFERENCES `investigations`(`thread_id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `pages_by_thread` ON `pages` (`thread_id`);--> statement-breakpoint
CREATE TABLE `pairing_codes` (
	`hash` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`role` text NOT NULL,
	`expires_at` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `pairings` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`name` text NOT NULL,
	`role` text NOT NULL,
	`user_id` integer NOT NULL,
	`user_label` text NOT NULL,
	`chat_id` integer NOT NULL,
	`chat_title` text,
	`quiet_until` text,
	`created_at` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `pairings_user_id_chat_id_unique` ON `pairings` (`user_id`,`chat_id`);--> statement-breakpoint
CREATE TABLE `pulses` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`host` text NOT NULL,
	`pid` integer NOT NULL,
	`seen_at` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `schedules` (
	`model_id` integer PRIMARY KEY NOT NULL,
	`cron` text NOT NULL,
	`time_zone` text NOT NULL,
	`window` text NOT NULL,
	`expect_rows_within_hours` real,
	`next_run_at` text NOT NULL,
	`last_run_at` text,
	`rows_due_at` text,
	`is_silent` integer DEFAULT false NOT NULL,
	`updated_at` text NOT NULL,
	FOREIGN KEY (`model_id`) REFERENCES `models`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `schedules_by_time` ON `schedules` (`next_run_at`);--> statement-breakpoint
CREATE INDEX `schedules_by_deadline` ON `schedules` (`rows_due_at`);--> statement-breakpoint
CREATE TABLE `cluster_windows` (
	`file_id` integer PRIMARY KEY NOT NULL,
	`period` text,
	`summary` text,
	FOREIGN KEY (`file_id`) REFERENCES `row_files`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `feeds` (
	`model_id` integer NOT NULL,
	`kind` text NOT NULL,
	`source` text NOT NULL,
	`table_name` text NOT NULL,
	`time` text NOT NULL,
	`lateness_minutes` real NOT NULL,
	`watermark` text,
	`seen_file_id` integer,
	`revision` text NOT NULL,
	`read_at` text,
	`error` text,
	PRIMARY KEY(`model_id`, `kind`),
	FOREIGN KEY (`model_id`) REFERENCES `models`(`id`) ON UPDATE no action ON DELETE cascade
);
