-- The one file of keys serves each day that it may cover. A count of 0 has the next reading renew the day.
UPDATE `feeds` SET `days` = (
  WITH RECURSIVE covered (day) AS (
    SELECT date(`watermark`)
    UNION ALL
    SELECT date(day, '+1 day') FROM covered WHERE day < date(`watermark`, `lateness_minutes` || ' minutes')
  )
  SELECT json_group_array(
    json_object('day', day || 'T00:00:00.000Z', 'rows', 0, 'digest', '', 'seen_file_id', `seen_file_id`)
  ) FROM covered
) WHERE `seen_file_id` IS NOT NULL;--> statement-breakpoint
ALTER TABLE `feeds` DROP COLUMN `seen_file_id`;
