BEGIN TRANSACTION;
CREATE TABLE grant_changes (count INTEGER NOT NULL);
INSERT INTO "grant_changes" VALUES(3);
CREATE TABLE grants (
            session_id TEXT NOT NULL,
            action TEXT NOT NULL,
            origin TEXT NOT NULL,
            state TEXT NOT NULL,
            PRIMARY KEY (session_id, action, origin)
        ) WITHOUT ROWID;
INSERT INTO "grants" VALUES('','net.fetch','https://example.net','denied');
INSERT INTO "grants" VALUES('','web.search','http://brave.test','granted');
INSERT INTO "grants" VALUES('hosted','web.search','http://searx.test','granted');
CREATE TABLE messages (
            position INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL UNIQUE,
            session_id TEXT NOT NULL,
            body TEXT NOT NULL
        );
INSERT INTO "messages" VALUES(1,'a025722012ba20c46ef5fe5a','hosted','{"id":"a025722012ba20c46ef5fe5a","role":"user","created":"2026-12-26T20:17:18.652Z","text":"Où est l''été? 夏","config":{"settings":{"search":"on","tools":true,"mode":"chat","sandbox":true,"strategy":"single","filters":{"recency":"week","excludeDomains":["example.com"]}},"tools":["web_search","tool_search"],"deferred":["fetch_url"]}}');
INSERT INTO "messages" VALUES(2,'b299bbaee5b0e38bfb74ee46','hosted','{"id":"b299bbaee5b0e38bfb74ee46","role":"assistant","created":"2026-12-26T20:17:19.292Z","text":"Snippet 1 [1]. The moon is made of cheese.","status":"answered","config":{"settings":{"search":"on","tools":true,"mode":"chat","sandbox":true,"strategy":"single","filters":{"recency":"week","excludeDomains":["example.com"]}},"tools":["web_search","tool_search"],"deferred":["fetch_url"]},"receipt":{"searched":true,"via":["home"],"calls":[{"tool":"tool_search","query":"fetch_url"},{"tool":"web_search","query":"q","outcomes":[{"provider":"home","origin":"http://searx.test","status":"ok","sent":true,"cached":false,"ms":479}]}],"sources":[{"title":"Title 1","url":"https://example.org/1","snippet":"Snippet 1.","providers":["home"],"n":1},{"title":"Title 2","url":"https://example.org/2","snippet":"Snippet 2.","providers":["home"],"n":2},{"title":"Title 3","url":"https://example.org/3","snippet":"Snippet 3.","providers":["home"],"n":3}],"cited":[1],"unsupported":["The moon is made of cheese."],"warnings":[]}}');
INSERT INTO "messages" VALUES(3,'479aa2f68cf5113b4b44bbdb','chatted','{"id":"479aa2f68cf5113b4b44bbdb","role":"user","created":"2026-12-26T20:17:19.364Z","text":"When is high tide?","config":{"settings":{"tools":true,"mode":"chat","sandbox":true,"provider":"work","strategy":"single"},"tools":["web_search","tool_search"],"deferred":["fetch_url"]}}');
INSERT INTO "messages" VALUES(4,'12a35c8c8bdbd8ff3ae3f5d1','chatted','{"id":"12a35c8c8bdbd8ff3ae3f5d1","role":"assistant","created":"2026-12-26T20:17:19.835Z","text":"Snippet 1 [1].","status":"answered","config":{"settings":{"tools":true,"mode":"chat","sandbox":true,"provider":"work","strategy":"single"},"tools":["web_search","tool_search"],"deferred":["fetch_url"]},"receipt":{"searched":true,"via":["work"],"calls":[{"tool":"web_search","query":"tides","outcomes":[{"provider":"work","origin":"http://brave.test","status":"ok","sent":true,"cached":false,"ms":9}]}],"sources":[{"title":"Title 1","url":"https://example.org/1","snippet":"Snippet 1.","providers":["work"],"n":1},{"title":"Title 2","url":"https://example.org/2","snippet":"Snippet 2.","providers":["work"],"n":2},{"title":"Title 3","url":"https://example.org/3","snippet":"Snippet 3.","providers":["work"],"n":3}],"cited":[1],"unsupported":[],"warnings":[]}}');
INSERT INTO "messages" VALUES(5,'57936baa3a524ff0af53b962','chatted','{"id":"57936baa3a524ff0af53b962","role":"user","created":"2026-12-26T20:17:19.860Z","text":"And low tide?","config":{"settings":{"tools":true,"mode":"chat","sandbox":true,"provider":"work","strategy":"single"},"tools":["web_search","tool_search"],"deferred":["fetch_url"]}}');
INSERT INTO "messages" VALUES(6,'7ab7170e6bf1df91102ae69b','chatted','{"id":"7ab7170e6bf1df91102ae69b","role":"assistant","created":"2026-12-26T20:17:19.896Z","text":"The model failed. The connection to http://model.test ended before a whole HTTP reply had come.","status":"failed","reason":"model_failed","fix":"Try again. If it goes on, check the address and the server''s log.","config":{"settings":{"tools":true,"mode":"chat","sandbox":true,"provider":"work","strategy":"single"},"tools":["web_search","tool_search"],"deferred":["fetch_url"]},"receipt":{"searched":false,"via":[],"calls":[],"sources":[],"cited":[],"unsupported":[],"warnings":[]}}');
INSERT INTO "messages" VALUES(7,'418b66ec3611048937d60a12','chatted','{"id":"418b66ec3611048937d60a12","role":"user","created":"2026-12-26T20:17:19.930Z","text":"Something that nobody wrote about","config":{"settings":{"tools":true,"mode":"search","sandbox":true,"provider":"work","strategy":"single"},"tools":["web_search","tool_search"],"deferred":["fetch_url"]}}');
INSERT INTO "messages" VALUES(8,'6addada39cbf9c2f3fe6aa7f','chatted','{"id":"6addada39cbf9c2f3fe6aa7f","role":"assistant","created":"2026-12-26T20:17:19.995Z","text":"The search ran and found nothing.","status":"empty","config":{"settings":{"tools":true,"mode":"search","sandbox":true,"provider":"work","strategy":"single"},"tools":["web_search","tool_search"],"deferred":["fetch_url"]},"receipt":{"searched":true,"via":["work"],"calls":[{"tool":"web_search","query":"tides Something that nobody wrote about","outcomes":[{"provider":"work","origin":"http://brave.test","status":"empty","sent":true,"cached":false,"ms":2}]}],"sources":[],"cited":[],"unsupported":[],"warnings":[]}}');
INSERT INTO "messages" VALUES(9,'2c9b9db257c88a2c61c195e4','chatted','{"id":"2c9b9db257c88a2c61c195e4","role":"user","created":"2026-12-26T20:17:20.011Z","text":"A search that is refused","config":{"settings":{"tools":true,"mode":"search","sandbox":true,"provider":"home","strategy":"single"},"tools":["web_search","tool_search"],"deferred":["fetch_url"]}}');
INSERT INTO "messages" VALUES(10,'056dcd525f1f3a5f85e0fb41','chatted','{"id":"056dcd525f1f3a5f85e0fb41","role":"assistant","created":"2026-12-26T20:17:20.062Z","text":"Nothing was searched. The user refused a search at http://searx.test.","status":"refused","reason":"not_permitted","fix":"Run `sidecar permissions allow web.search http://searx.test`.","config":{"settings":{"tools":true,"mode":"search","sandbox":true,"provider":"home","strategy":"single"},"tools":["web_search","tool_search"],"deferred":["fetch_url"]},"receipt":{"searched":false,"via":[],"calls":[{"tool":"web_search","query":"tides Something that nobody wrote about A search that is refused","reason":"not_permitted"}],"sources":[],"cited":[],"unsupported":[],"warnings":[]}}');
INSERT INTO "messages" VALUES(11,'9dcde0cb5309aeb510f7be2b','chatted','{"id":"9dcde0cb5309aeb510f7be2b","role":"user","created":"2026-12-26T20:17:20.067Z","text":"A search that is stopped","config":{"settings":{"tools":true,"mode":"search","sandbox":true,"provider":"home","strategy":"single"},"tools":["web_search","tool_search"],"deferred":["fetch_url"]}}');
INSERT INTO "messages" VALUES(12,'49d31258c197c561b963cc15','chatted','{"id":"49d31258c197c561b963cc15","role":"assistant","created":"2026-12-26T20:17:20.096Z","text":"","status":"interrupted","config":{"settings":{"tools":true,"mode":"search","sandbox":true,"provider":"home","strategy":"single"},"tools":["web_search","tool_search"],"deferred":["fetch_url"]},"receipt":{"searched":false,"via":[],"calls":[{"tool":"web_search","query":"tides Something that nobody wrote about A search that is stopped","reason":"cancelled"}],"sources":[],"cited":[],"unsupported":[],"warnings":[]}}');
CREATE TABLE sessions (
            id TEXT PRIMARY KEY,
            revision INTEGER NOT NULL,
            sequence INTEGER NOT NULL UNIQUE,
            deletions INTEGER NOT NULL,
            settings TEXT NOT NULL,
            loaded_tools TEXT NOT NULL,
            title TEXT,
            updated TEXT,
            turn_id TEXT,
            turn_process TEXT
        );
INSERT INTO "sessions" VALUES('hosted',4,4,0,'{"search":"on","filters":{"recency":"week","excludeDomains":["example.com"]}}','["fetch_url"]','Où est l''été? 夏','2026-12-26T20:17:19.292Z',NULL,NULL);
INSERT INTO "sessions" VALUES('chatted',13,17,0,'{"mode":"search","provider":"home","strategy":"single"}','[]','When is high tide?','2026-12-26T20:17:20.096Z',NULL,NULL);
INSERT INTO "sessions" VALUES('settings only ☕',1,18,0,'{"search":"off","tools":false,"profile":"reader","agent":"careful","mode":"tone","sandbox":true}','[]',NULL,'2026-12-26T20:17:20.103Z',NULL,NULL);
INSERT INTO "sessions" VALUES('deleted',3,21,1,'{}','[]',NULL,NULL,NULL,NULL);
CREATE INDEX live_sessions ON sessions (sequence) WHERE updated IS NOT NULL;
CREATE INDEX messages_by_session ON messages (session_id, position);
CREATE TRIGGER count_grant_insert AFTER insert ON grants
                BEGIN UPDATE grant_changes SET count = count + 1; END;
CREATE TRIGGER count_grant_update AFTER update ON grants
                BEGIN UPDATE grant_changes SET count = count + 1; END;
CREATE TRIGGER count_grant_delete AFTER delete ON grants
                BEGIN UPDATE grant_changes SET count = count + 1; END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('messages',14);
COMMIT;
PRAGMA user_version = 1;
