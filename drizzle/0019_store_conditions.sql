CREATE TABLE `conditions` (
	`model_id` integer PRIMARY KEY NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`condition` text DEFAULT 'unchecked' NOT NULL,
	`urgency` integer DEFAULT 0 NOT NULL,
	`holds_until` text DEFAULT '' NOT NULL,
	FOREIGN KEY (`model_id`) REFERENCES `models`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `conditions_by_end` ON `conditions` (`holds_until`);--> statement-breakpoint
CREATE INDEX `conditions_by_urgency` ON `conditions` (`urgency`,`name`,`condition`,`holds_until`);--> statement-breakpoint
INSERT INTO conditions (model_id) SELECT id FROM models;--> statement-breakpoint
CREATE TRIGGER condition_of_new_model AFTER INSERT ON models BEGIN
  INSERT INTO conditions (model_id) VALUES (new.id);
END;--> statement-breakpoint
CREATE TRIGGER void_condition_models_update AFTER UPDATE ON models BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = new.id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_approvals_insert AFTER INSERT ON approvals BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = new.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_approvals_update AFTER UPDATE ON approvals BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = new.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_approvals_delete AFTER DELETE ON approvals BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = old.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_batches_insert AFTER INSERT ON batches BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = new.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_batches_update AFTER UPDATE ON batches BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = new.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_batches_delete AFTER DELETE ON batches BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = old.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_checks_insert AFTER INSERT ON checks BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = new.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_checks_update AFTER UPDATE ON checks BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = new.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_checks_delete AFTER DELETE ON checks BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = old.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_feeds_insert AFTER INSERT ON feeds BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = new.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_feeds_update AFTER UPDATE ON feeds BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = new.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_feeds_delete AFTER DELETE ON feeds BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = old.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_investigations_insert AFTER INSERT ON investigations BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = new.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_investigations_update AFTER UPDATE ON investigations BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = new.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_investigations_delete AFTER DELETE ON investigations BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = old.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_probe_runs_insert AFTER INSERT ON probe_runs BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = new.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_probe_runs_update AFTER UPDATE ON probe_runs BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = new.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_probe_runs_delete AFTER DELETE ON probe_runs BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = old.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_problems_insert AFTER INSERT ON problems BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = new.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_problems_update AFTER UPDATE ON problems BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = new.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_problems_delete AFTER DELETE ON problems BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = old.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_schedules_insert AFTER INSERT ON schedules BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = new.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_schedules_update AFTER UPDATE ON schedules BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = new.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_schedules_delete AFTER DELETE ON schedules BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = old.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_versions_insert AFTER INSERT ON versions BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = new.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_versions_update AFTER UPDATE ON versions BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = new.model_id AND holds_until <> '';
END;--> statement-breakpoint
CREATE TRIGGER void_condition_versions_delete AFTER DELETE ON versions BEGIN
  UPDATE conditions SET holds_until = '' WHERE model_id = old.model_id AND holds_until <> '';
END;
