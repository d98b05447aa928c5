-- The history's full-text index. An entry's rowid is three times its source's id, plus 0 for a run, 1 for an incident
-- and 2 for a change in the audit trail. A migration that rebuilds one of these tables must restore its triggers.
CREATE VIRTUAL TABLE history_search USING fts5(
  text, model_name, kind UNINDEXED, thread_id UNINDEXED, at UNINDEXED, tokenize = 'porter unicode61'
);
--> statement-breakpoint
CREATE TRIGGER search_run AFTER UPDATE OF status, proposal, outcome ON investigations
WHEN new.proposal IS NOT NULL OR new.outcome IS NOT NULL BEGIN
  DELETE FROM history_search WHERE rowid = 3 * new.id;
  INSERT INTO history_search (rowid, text, model_name, kind, thread_id, at) VALUES (
    3 * new.id,
    coalesce(new.proposal ->> 'verdict' || ': ' || (new.proposal ->> 'rationale'), new.cause ->> 'summary')
      || coalesce((
        SELECT ' The proposal was ' || status || coalesce(' by ' || decided_by, '') || coalesce(': “' || note || '”', '.')
        FROM approvals WHERE thread_id = new.thread_id AND status <> 'pending'
      ), '')
      || coalesce(' ' || new.outcome, ''),
    (SELECT name FROM models WHERE id = new.model_id), 'investigation', new.thread_id, new.created_at
  );
END;
--> statement-breakpoint
CREATE TRIGGER search_run_deleted AFTER DELETE ON investigations BEGIN
  DELETE FROM history_search WHERE rowid = 3 * old.id;
END;
--> statement-breakpoint
CREATE TRIGGER search_incident AFTER INSERT ON incidents BEGIN
  INSERT INTO history_search (rowid, text, model_name, kind, at) VALUES (
    3 * new.id + 1, 'Incident (' || new.kind || ', from ' || new.source || '): ' || new.description,
    new.model_name, 'incident', new.created_at
  );
END;
--> statement-breakpoint
CREATE TRIGGER search_incident_changed AFTER UPDATE OF description, resolved_at ON incidents BEGIN
  UPDATE history_search
  SET text = iif(new.resolved_at IS NULL, 'Incident (', 'Resolved incident (')
    || new.kind || ', from ' || new.source || '): ' || new.description
  WHERE rowid = 3 * new.id + 1;
END;
--> statement-breakpoint
CREATE TRIGGER search_incident_deleted AFTER DELETE ON incidents BEGIN
  DELETE FROM history_search WHERE rowid = 3 * old.id + 1;
END;
--> statement-breakpoint
CREATE TRIGGER search_change AFTER INSERT ON audit_trail WHEN new.action IN (
  'version.promoted', 'version.restored', 'reference.replaced', 'reference.accepted', 'baseline.adopted', 'model.snoozed'
) BEGIN
  INSERT INTO history_search (rowid, text, model_name, kind, thread_id, at) VALUES (
    3 * new.id + 2,
    CASE new.action
      WHEN 'version.promoted' THEN 'Version ' || (new.detail ->> 'version') || ' was promoted to champion'
      WHEN 'version.restored' THEN 'A rollback restored version ' || (new.detail ->> 'version') || ' as champion'
      ELSE 'The ' || replace(new.action, '.', ' was ')
    END || ', by ' || new.actor || coalesce(': “' || (new.detail ->> 'note') || '”', '.'),
    new.model_name, 'change', new.detail ->> 'thread_id', new.at
  );
END;
--> statement-breakpoint
CREATE TRIGGER search_model_deleted AFTER DELETE ON models BEGIN
  DELETE FROM history_search WHERE model_name = old.name;
END;
