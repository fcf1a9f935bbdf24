package serve

import (
	"cmp"
	"crypto/hmac"
	"errors"
	"net/http"
	"slices"
	"strings"

	"userbench/internal/study"
	"userbench/internal/txt"
)

func (s *Web) routeEntry() {
	s.mux.HandleFunc("GET /{$}", s.arrive)
	s.mux.HandleFunc("GET /signin", func(w http.ResponseWriter, r *http.Request) { s.askForCode(w, r, nil) })
	s.mux.HandleFunc("POST /signin", func(w http.ResponseWriter, r *http.Request) {
		s.signIn(w, r, r.PostFormValue("code"))
	})
	s.postAnyStage("/signout", signOut)
}

// arrive takes a code or a recruiting link out of the address bar, or else shows what is due.
func (s *Web) arrive(w http.ResponseWriter, r *http.Request) {
	switch query := r.URL.Query(); {
	case r.Method == http.MethodHead:
		// A link checker must not take someone's place.
	case s.Preview && s.heldCode(r) == "":
		s.startPreview(w, r)
	case query.Has("code"):
		s.signIn(w, r, query.Get("code"))
	case query.Has(study.LinkParameter):
		s.recruit(w, r)
	case s.heldCode(r) == "":
		s.askForCode(w, r, nil)
	default:
		s.signedIn(showStage)(w, r)
	}
}

func (s *Web) askForCode(w http.ResponseWriter, r *http.Request, wrong error) {
	status, problem := http.StatusOK, ""
	if wrong != nil {
		status, problem = http.StatusForbidden, txt.Sentence(wrong.Error())
	}
	s.write(w, status, "signin", "layout", s.frame(r, problem))
}

func (s *Web) signIn(w http.ResponseWriter, r *http.Request, code string) {
	pseudonym, err := s.identify(r, code)
	switch {
	case errors.Is(err, study.ErrBadCode):
		s.askForCode(w, r, study.ErrBadCode)
	case err != nil:
		s.fail(w, r, err)
	default:
		s.Log.Printf("%s signed in", pseudonym)
		s.enter(w, r, code)
	}
}

func (s *Web) recruit(w http.ResponseWriter, r *http.Request) {
	var code string
	err := s.check(r, func() (err error) {
		code, err = s.Study.Recruit(r.URL.Query(), s.heldCode(r))
		return err
	})
	if err != nil {
		s.fail(w, r, err)
		return
	}
	s.enter(w, r, code)
}

func (s *Web) startPreview(w http.ResponseWriter, r *http.Request) {
	codes, err := s.Study.Invite(1)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	s.enter(w, r, codes[0])
}

func (s *Web) enter(w http.ResponseWriter, r *http.Request, code string) {
	s.setCookie(w, r, study.Spelled(code))
	redirect(w, "./")
}

// signOut is for a shared computer. In a preview, it starts again.
func signOut(v *visit) error {
	if !v.working() {
		v.web.dismiss(v.attendee)
	}
	v.web.setCookie(v.w, v.r, "")
	return v.home()
}

// redirect keeps the address relative, so that a proxy may put the study under a path.
func redirect(w http.ResponseWriter, to string) {
	w.Header().Set("Location", to)
	w.WriteHeader(http.StatusSeeOther)
}

// home sends the browser to whatever is due.
func (v *visit) home() error {
	redirect(v.w, "./")
	return nil
}

// get routes a page for someone who is signed in. An error from show becomes a page that they may read.
func (s *Web) get(path string, show func(*visit) error) {
	s.mux.HandleFunc("GET "+path, s.signedIn(show))
}

// post routes a form that was drawn for one of these steps. One that names a stage that is not due only redirects.
func (s *Web) post(path string, do func(*visit) error, steps ...study.Step) {
	s.postAnyStage(path, func(v *visit) error {
		if !slices.Contains(steps, v.stage.Step) || v.r.PostFormValue("stage") != stageKey(v.stage) {
			return v.home()
		}
		return do(v)
	})
}

// postAnyStage routes a request that needs the form token, in the field "token" or the header X-Form-Token.
func (s *Web) postAnyStage(path string, do func(*visit) error) {
	s.mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
		given := cmp.Or(r.Header.Get("X-Form-Token"), r.PostFormValue("token"))
		if code := s.heldCode(r); code != "" && !hmac.Equal([]byte(given), []byte(formToken(code))) {
			s.tell(w, r, forged)
			return
		}
		s.signedIn(do)(w, r)
	})
	// Someone may press enter in the address bar of a form that came back with errors.
	s.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { redirect(w, "./") })
}

func (s *Web) signedIn(do func(*visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		code := s.heldCode(r)
		if code == "" {
			redirect(w, "./")
			return
		}
		a, err := s.attend(r, code)
		if err != nil {
			s.fail(w, r, err)
			return
		}
		defer s.release(a)
		v := &visit{attendee: a, web: s, w: w, r: r, code: code, token: formToken(code)}
		if err = v.refresh(); err == nil {
			err = do(v)
		}
		if errors.Is(err, study.ErrWithdrawn) {
			s.dismiss(a)
		}
		if err != nil {
			n := noticeOf(err, a.who.Log)
			s.write(w, n.status, "notice", "layout", v.frame(n))
		}
	}
}

// typed gives a field as it was typed. A browser sends each line break as two characters, and counts it as one.
func (v *visit) typed(field string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(v.r.PostFormValue(field), "\r\n", "\n"), "\uFFFD")
}
