;;; drive.el --- Uses Eglot as a person would, and prints what it shows  -*- lexical-binding: t -*-

(require 'eglot)

(defun drive-until (condition)
  (with-timeout (60 (error "Still waiting. Messages: %s" (drive-text "*Messages*")))
    (let (value)
      (while (not (setq value (funcall condition)))
        (accept-process-output nil 0.05))
      value)))

(defun drive-text (buffer)
  (with-current-buffer buffer (buffer-substring-no-properties (point-min) (point-max))))

(defun drive-result (kind)
  "The file that Eglot opened, or that an older Eglot named in a message."
  (let ((name (format "/[^ \n]*/results/%s-[^/\n]*\\.md" kind))
        (places (concat (drive-text "*Messages*") (mapconcat #'buffer-file-name (buffer-list) "\n"))))
    (and (string-match name places) (match-string 0 places))))

(defun drive-choose (selected action kind)
  "Select the text SELECTED, choose the action that starts with ACTION, and print its result."
  (goto-char (point-min))
  (search-forward selected)
  (let ((last-nonmenu-event ?a)
        (completing-read-function
         (lambda (prompt choices &rest _)
           (let ((titles (all-completions "" choices)))
             (princ (format "%s\n%s\n" prompt (string-join titles "\n")))
             (seq-find (lambda (title) (string-match-p (concat "^" action "\\|^Allow once") title)) titles)))))
    (save-current-buffer
      (eglot-code-actions (match-beginning 0) (match-end 0) nil t)
      (princ (drive-text (find-file-noselect (drive-until (lambda () (drive-result kind)))))))))

(find-file "app.py")
(call-interactively #'eglot)
(drive-until #'eglot-current-server)
(goto-char (point-min))
(search-forward "; ")
(insert "😀 = os.fork(); ")
(drive-choose "os.fork" "Search" "search")
(drive-choose "json.loads(password)" "Explain" "answer")
(eglot-shutdown (eglot-current-server))
