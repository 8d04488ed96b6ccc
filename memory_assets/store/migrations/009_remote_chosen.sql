alter table sources add column remote_chosen boolean default false;
